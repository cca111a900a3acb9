import { useEffect, useState } from "react";
import { request } from "./api.js";

export default function Report() {
  const [report, setReport] = useState(null);
  const [loading, setLoading] = useState(true);
  const [error, setError] = useState(null);

  async function load() {
    setLoading(true);
    setError(null);
    try {
      setReport(await request("report"));
      setLoading(false);
    } catch (err) {
      setError(err);
    }
  }
  useEffect(() => void load(), []);

  if (loading) return <p role="status"><span className="spinner" /> Loading report…</p>;
  return (
    <section className="card">
      <h2>This week</h2>
      {error ? (
        <p role="alert">Could not load the report. {error.message}</p>
      ) : (
        <p>{report.delivered} delivered, {report.onTimePercent}% on time, {report.returned} returned</p>
      )}
      <button onClick={load}>Refresh</button>
    </section>
  );
}
