const table = document.querySelector("table");
const entries = [...table.tBodies];
const heads = [...document.querySelectorAll("th")];
const order = new Intl.Collator("en", { numeric: true });

for (const [column, head] of heads.entries()) {
  head.addEventListener("click", () => {
    // Figures start with the largest, and a row with none stays last either way.
    const rising = head.ariaSort ? head.ariaSort === "descending" : !head.matches(".figure");
    for (const other of heads) other.ariaSort = null;
    head.ariaSort = rising ? "ascending" : "descending";
    const cell = (entry) => entry.rows[0].cells[column];
    const key = (entry) => cell(entry).dataset.key ?? cell(entry).textContent;
    const compare = (a, b) => !a - !b || order.compare(a, b) * (rising ? 1 : -1);
    for (const entry of entries.sort((a, b) => compare(key(a), key(b)))) table.append(entry);
  });
}

for (const box of document.querySelectorAll(".legend input")) {
  box.addEventListener("change", () => {
    for (const entry of entries) if (entry.className === box.value) entry.hidden = !box.checked;
  });
}
