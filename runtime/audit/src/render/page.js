const body = document.querySelector("tbody");
const rows = [...body.rows];
const heads = [...document.querySelectorAll("th")];
const order = new Intl.Collator("en", { numeric: true });

for (const [column, head] of heads.entries()) {
  head.addEventListener("click", () => {
    // Figures start with the largest, and a row with none stays last either way.
    const rising = head.ariaSort ? head.ariaSort === "descending" : !head.matches(".figure");
    for (const other of heads) other.ariaSort = null;
    head.ariaSort = rising ? "ascending" : "descending";
    const key = (row) => row.cells[column].dataset.key ?? row.cells[column].textContent;
    const compare = (a, b) => !a - !b || order.compare(a, b) * (rising ? 1 : -1);
    for (const row of rows.sort((a, b) => compare(key(a), key(b)))) body.append(row);
  });
}

for (const box of document.querySelectorAll(".legend input")) {
  box.addEventListener("change", () => {
    for (const row of rows) if (row.className === box.value) row.hidden = !box.checked;
  });
}
