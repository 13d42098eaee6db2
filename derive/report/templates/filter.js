const buttons = [...document.querySelectorAll("nav button")];
const search = document.querySelector("nav input");
let kind = "";

// The path and the headings above an element.
function titles(element) {
  const section = element.parentElement.closest("section");
  if (!section) return "";
  const first = section.firstElementChild;
  return `${titles(section)} ${/^H\d$/.test(first.tagName) ? first.textContent : ""}`;
}

function filter() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const article of document.querySelectorAll("article")) {
    const text = `${titles(article)} ${article.dataset.source} ${article.textContent}`.toLowerCase();
    article.hidden = (kind && !article.classList.contains(kind)) || !words.every((word) => text.includes(word));
  }
  for (const section of document.querySelectorAll("section")) {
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
