// A click on a heading sorts its table by that column. Undefined values stay last in either direction.
for (const heading of document.querySelectorAll("thead th")) {
  heading.addEventListener("click", () => {
    const direction = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of heading.parentNode.cells) other.ariaSort = null;
    heading.ariaSort = direction > 0 ? "ascending" : "descending";

    const isText = heading.classList.contains("text");
    const compare = (a, b) => {
      if (isText) return direction * a.textContent.localeCompare(b.textContent);
      const [x, y] = [a, b].map((cell) => parseFloat(cell.dataset.value));
      return isNaN(x) - isNaN(y) || direction * (x - y) || 0;
    };
    const body = heading.closest("table").tBodies[0];
    const column = heading.cellIndex;
    body.append(...[...body.rows].sort((a, b) => compare(a.cells[column], b.cells[column])));
  });
}
