import { useEffect, useState } from "react";

export async function request(path, options) {
  const res = await fetch(`/api/${path}`, options);
  if (!res.ok) throw new Error(`Request failed (${res.status})`);
  return res.json();
}

export function useList(path) {
  const [list, setList] = useState({ rows: [], error: null });
  useEffect(() => {
    request(path).then((rows) => setList({ rows }), (error) => setList({ rows: [], error }));
  }, [path]);
  return list;
}
