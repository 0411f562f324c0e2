// Filters and pages the tables. Only one page of rows is in the document at a time.

/** @param {HTMLElement} section */
function makePaged(section) {
  const body = section.querySelector("tbody");
  const status = section.querySelector("output");
  if (!body || !status) {
    return;
  }
  const search = section.querySelector("input");
  const effect = section.querySelector("select");
  const buttons = [...section.querySelectorAll("button")];
  const size = Number(section.dataset.pageRows);
  const waiting = body.querySelector("template")?.content.querySelectorAll("tr") ?? [];
  const rows = [...body.rows, ...waiting].map((row) => ({ row, text: "" }));
  let matches = rows;
  let start = 0;

  const show = () => {
    const page = matches.slice(start, start + size);
    body.replaceChildren(...page.map(({ row }) => row));
    const [first, last, total] = [start + 1, start + page.length, matches.length].map((count) =>
      count.toLocaleString("en"),
    );
    status.value = page.length ? `${first}–${last} of ${total}` : "Nothing matches.";
    for (const button of buttons) {
      // A button that is disabled outright would drop the keyboard's focus.
      button.ariaDisabled = String(!hasPage(Number(button.value)));
    }
  };

  /** @param {number} step */
  const hasPage = (step) => start + step * size >= 0 && start + step * size < matches.length;

  const filter = () => {
    const words = search?.value.toLowerCase().split(/\s+/) ?? [];
    matches = rows.filter((entry) => {
      entry.text ||= textOf(entry.row);
      const hasEffect = !effect?.value || entry.row.dataset.effect === effect.value;
      return hasEffect && words.every((word) => entry.text.includes(word));
    });
    start = 0;
    show();
  };

  section.addEventListener("input", filter);
  for (const button of buttons) {
    button.addEventListener("click", () => {
      const step = Number(button.value);
      start += hasPage(step) ? step * size : 0;
      show();
    });
  }
  show();
}

/** @param {HTMLTableRowElement} row */
function textOf(row) {
  let text = "";
  for (let cell = row.firstElementChild; cell; cell = cell.nextElementSibling) {
    text += `${cell.textContent} `;
  }
  return text.toLowerCase();
}

for (const section of document.querySelectorAll("section")) {
  makePaged(section);
}

document.addEventListener("keydown", (event) => {
  const search = document.getElementById("capabilities")?.querySelector("input");
  if (event.key === "/" && search && !(event.target instanceof HTMLInputElement)) {
    event.preventDefault();
    search.focus();
  }
});
