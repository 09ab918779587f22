const body = document.querySelector("#roster tbody");
const headings = [...document.querySelectorAll("#roster th")];
const collator = new Intl.Collator(undefined, { numeric: true });

headings.forEach((heading, column) => heading.addEventListener("click", () => {
  const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  headings.forEach(each => each.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  const compare = (a, b) => "value" in a.dataset
    ? a.dataset.value - b.dataset.value
    : collator.compare(a.textContent.trim(), b.textContent.trim());
  body.append(...[...body.rows].sort((a, b) => direction * compare(a.cells[column], b.cells[column])));
}));

document.querySelector("#filter").addEventListener("input", event => {
  const wanted = event.target.value.normalize().toLowerCase();
  for (const row of body.rows) row.hidden = !row.textContent.toLowerCase().includes(wanted);
});
