const table = document.querySelector("table");
table.classList.add("short");

addEventListener("DOMContentLoaded", () => {
  const body = table.tBodies[0];
  const headers = [...table.tHead.rows[0].cells];
  const search = document.querySelector("input");
  const showAll = document.getElementById("all");
  const folded = (text) => text.normalize("NFKD").replace(/[\p{M}'’]/gu, "").toLowerCase();
  const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });
  const rows = [...body.rows].map((element) => {
    const name = element.cells[0].textContent;
    return { element, name, text: folded(`${name} ${element.dataset.codes}`) };
  });

  function offerAll(count) {
    showAll.hidden = !table.classList.contains("short") || count <= Number(showAll.dataset.after);
  }

  // In the history's entry, so that Back from a report finds the table as it was left.
  function remember() {
    const column = headers.findIndex((header) => header.hasAttribute("aria-sort"));
    const sign = headers[column].getAttribute("aria-sort") === "ascending" ? 1 : -1;
    history.replaceState({ search: search.value, column, sign, all: !table.classList.contains("short") }, "");
  }

  function refresh() {
    const terms = folded(search.value).split(/[\s,;]+/);
    const found = rows.filter((row) => terms.every((term) => row.text.includes(term)));
    const fragment = new DocumentFragment();
    body.replaceChildren();
    for (const row of found) fragment.append(row.element);
    body.append(fragment);
    document.querySelector("output").value = found.length;
    offerAll(found.length);
    remember();
  }

  function sortBy(column, sign) {
    const header = headers[column];
    for (const other of headers) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    for (const row of rows) row.value = column && Number(row.element.cells[column]?.dataset.value ?? -1);
    rows.sort((a, b) => sign * (column ? a.value - b.value : collator.compare(a.name, b.name)));
    refresh();
  }

  headers.forEach((header, column) => {
    header.addEventListener("click", () => sortBy(column, header.getAttribute("aria-sort") === "ascending" ? -1 : 1));
  });
  search.addEventListener("input", refresh);
  showAll.addEventListener("click", () => {
    table.classList.remove("short");
    showAll.hidden = true;
    remember();
  });
  const left = history.state;
  if (left) {
    search.value = left.search;
    table.classList.toggle("short", !left.all);
    sortBy(left.column, left.sign);
  } else if (body.querySelector(".absent")) sortBy(0, 1);
  else offerAll(rows.length);
});
