// Each heading of a table sorts its rows: numbers by value, other text naturally, empty cells last.
const collator = new Intl.Collator("en", { numeric: true });

function compare(a, b) {
  const [x, y] = [a, b].map((text) => Number(text.replace(/[,%]/g, "")));
  if (Number.isNaN(x) !== Number.isNaN(y)) return Number.isNaN(x) ? 1 : -1;
  return x - y || collator.compare(a, b);
}

function sortBy(heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const body = heading.closest("table").tBodies[0];
  const rows = [...body.rows].map((row) => [row.cells[heading.cellIndex].textContent, row]);
  rows.sort(([a], [b]) => (a === "") - (b === "") || sign * compare(a, b));
  body.append(...rows.map(([, row]) => row));
}

for (const heading of document.querySelectorAll("table:has(tbody tr + tr) th")) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  heading.append(button);
  heading.addEventListener("click", () => sortBy(heading));
}

// A table that is wider than the page would hide its last columns. Each of its rows becomes a block of labelled cells.
function fitTables() {
  for (const frame of document.querySelectorAll(".table")) {
    frame.classList.remove("stacked");
    frame.classList.toggle("stacked", frame.scrollWidth > frame.clientWidth);
  }
}

for (const table of document.querySelectorAll("table")) {
  const labels = [...table.tHead.rows[0].cells].map((heading) => heading.textContent);
  for (const cell of table.querySelectorAll("td")) {
    cell.dataset.label = labels[cell.cellIndex];
    cell.classList.toggle("wordy", cell.textContent.length > 30);
  }
}
fitTables();
addEventListener("resize", fitTables);
