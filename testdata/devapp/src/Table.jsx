export default function Table({ list, columns, className }) {
  if (list.error) return <p role="alert">{list.error.message}</p>;
  return (
    <table className={className}>
      <thead>
        <tr>{Object.keys(columns).map((title) => <th key={title}>{title}</th>)}</tr>
      </thead>
      <tbody>
        {list.rows.map((row, i) => (
          <tr key={i}>{Object.entries(columns).map(([title, cell]) => <td key={title}>{cell(row)}</td>)}</tr>
        ))}
      </tbody>
    </table>
  );
}
