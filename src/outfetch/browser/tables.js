// Tables as scripts build them: a grid of <div>s with ARIA roles, or a head and a body in a <table> each.
// biome-ignore-all lint/correctness/noUnusedVariables: snapshot.py joins the scripts.

const GRID_ROLES = new Set(["grid", "treegrid", "table"]);
const CELL_ROLES = new Set(["gridcell", "cell", "columnheader", "rowheader"]);

// Gathers the cells of an ARIA grid. A row with pinned columns is several elements, which share an index.
class Grid {
  #rows = new Map();
  #columns = new Set();

  add(row, cell, html) {
    const key = Number(row.ariaRowIndex) || row;
    if (!this.#rows.has(key)) this.#rows.set(key, new Map());
    const cells = this.#rows.get(key);
    const column = Number(cell.ariaColIndex) || cells.size + 1;
    const tag = cell.role === "columnheader" ? "th" : "td";
    cells.set(column, `<${tag}>${html}</${tag}>`);
    this.#columns.add(column);
  }

  get html() {
    const rows = [...this.#rows];
    if (rows.every(([key]) => typeof key === "number")) rows.sort(([a], [b]) => a - b);
    const columns = [...this.#columns].sort((a, b) => a - b);
    const lines = rows.map(([, cells]) => columns.map((column) => cells.get(column) ?? "<td></td>").join(""));
    return lines.length ? `<table><tr>${lines.join("<tr>")}</table>` : "";
  }
}

// For a table that is only a head, the table nearby that holds its rows.
function bodyTableOf(table) {
  if (!table.tHead || table.querySelector("tbody > tr")) return undefined;
  const tables = [...(table.parentElement?.parentElement ?? table).querySelectorAll("table")];
  const next = tables[tables.indexOf(table) + 1];
  return next && !next.tHead ? next : undefined;
}
