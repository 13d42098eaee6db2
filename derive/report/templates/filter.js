const buttons = [...document.querySelectorAll("nav button")];
const search = document.querySelector("nav input");
let kind = "";

function filter() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const section of document.querySelectorAll("section")) {
    const path = section.querySelector("h2")?.textContent ?? "";
    for (const article of section.querySelectorAll("article")) {
      const text = `${path} ${article.dataset.source} ${article.textContent}`.toLowerCase();
      article.hidden = (kind && !article.classList.contains(kind)) || !words.every((word) => text.includes(word));
    }
    section.hidden = Boolean(kind || words.length) && !section.querySelector("article:not([hidden])");
  }
  for (const button of buttons) button.setAttribute("aria-pressed", button.value === kind);
  document.getElementById("nothing").hidden = Boolean(document.querySelector("section:not([hidden])"));
}

for (const button of buttons) {
  button.addEventListener("click", () => {
    kind = button.value === kind ? "" : button.value;
    filter();
  });
}
search.addEventListener("input", filter);
