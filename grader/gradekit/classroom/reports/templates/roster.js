const body = document.querySelector("#roster tbody");
const headings = [...document.querySelectorAll("#roster th")];
const filter = document.querySelector("#filter");
const collator = new Intl.Collator(undefined, { numeric: true });

const plain = text => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const words = new Map([...body.rows].map(row => [row, plain(`${row.dataset.words} ${row.textContent}`)]));

// The filter and the order are kept in this page's entry of the history, so that Back finds them.
const remember = change => history.replaceState({ ...history.state, ...change }, "");

function applyFilter() {
  const wanted = plain(filter.value).split(/[\s,]+/);
  for (const [row, text] of words) row.hidden = !wanted.every(word => text.includes(word));
}

function sortBy(column, direction) {
  headings.forEach(each => each.removeAttribute("aria-sort"));
  headings[column].setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  const compare = (a, b) => "value" in a.dataset
    ? a.dataset.value - b.dataset.value
    : collator.compare(a.textContent.trim(), b.textContent.trim());
  body.append(...[...body.rows].sort((a, b) => direction * compare(a.cells[column], b.cells[column])));
}

function unfold(id) {
  const folded = id && document.getElementById(id)?.closest("details");
  if (folded) folded.open = true;
}

headings.forEach((heading, column) => heading.addEventListener("click", () => {
  const order = [column, heading.getAttribute("aria-sort") === "ascending" ? -1 : 1];
  sortBy(...order);
  remember({ order });
}));
filter.addEventListener("input", () => {
  applyFilter();
  remember({ filter: filter.value });
});
document.addEventListener("click", event => unfold(event.target.closest("a[href^='#']")?.hash.slice(1)));
// Following a link within the page starts a new entry, which has to carry on from the last.
addEventListener("hashchange", () => {
  const column = headings.findIndex(each => each.hasAttribute("aria-sort"));
  const direction = headings[column]?.getAttribute("aria-sort") === "ascending" ? 1 : -1;
  remember({ filter: filter.value, order: column < 0 ? null : [column, direction] });
});

filter.value = history.state?.filter ?? "";
applyFilter();
if (history.state?.order) sortBy(...history.state.order);
unfold(location.hash.slice(1));
