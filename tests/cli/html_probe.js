// @ts-check
// For html.bats: once the frames have loaded, replaces this page with JSON on what they show.

/** @param {string} colour @returns {number} WCAG's relative luminance */
function luminance(colour) {
  const [red, green, blue] = (colour.match(/[\d.]+/g) ?? []).map((text) => {
    const part = Number(text) / 255;
    return part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4;
  });
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

/** @param {Element} element @returns {number} */
function backdrop(element) {
  const colour = getComputedStyle(element).backgroundColor;
  return colour.startsWith("rgba") && element.parentElement
    ? backdrop(element.parentElement)
    : luminance(colour);
}

/** @param {Element} element @returns {number} */
function contrast(element) {
  const style = getComputedStyle(element);
  const ink = luminance(element.tagName === "text" ? style.fill : style.color) + 0.05;
  const paper = backdrop(element) + 0.05;
  return Math.max(ink / paper, paper / ink);
}

/** @param {Element} shape @returns {number[]} its left, right, bottom and top, in % of its chart */
function place(shape) {
  const chart = /** @type {SVGSVGElement} */ (shape.closest("svg[role], svg[aria-hidden]"));
  const frame = chart.getBoundingClientRect();
  const box = shape.getBoundingClientRect();
  return [
    (box.left - frame.left) / frame.width,
    (box.right - frame.left) / frame.width,
    (frame.bottom - box.bottom) / frame.height,
    (frame.bottom - box.top) / frame.height,
  ].map((share) => Math.round(100 * share) + 0);
}

/** @param {HTMLIFrameElement} frame @returns {object} */
function probe(frame) {
  const page = /** @type {Document} */ (frame.contentDocument);
  /** @param {string} selector @returns {Element[]} */
  const all = (selector) => [...page.querySelectorAll(selector)];
  /** @param {string} selector @returns {string[]} */
  const texts = (selector) => all(selector).map((each) => (each.textContent ?? "").trim());
  const width = page.documentElement.clientWidth;
  const worded = all("main *").filter((each) =>
    [...each.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.nodeValue?.trim()),
  );
  const shapes = ["band", "gap", "data", "reach", "column", "h7"].map((name) => [
    name,
    all(`svg .${name}`).map(place),
  ]);
  return {
    name: frame.name,
    scheme: frame.style.colorScheme,
    isDark: backdrop(page.body) < 0.5,
    overflow: page.documentElement.scrollWidth - width,
    cutLabels: all(".plot text").filter((label) => {
      const box = label.getBoundingClientRect();
      return box.left < 0 || box.right > width;
    }).length,
    contrast: Math.min(...worded.map(contrast)),
    active: all("script, img, link, iframe, object, a, [src], [href]").length,
    unlabelled: all("svg:not([aria-label], [aria-hidden], svg svg)").length,
    sections: all("section").map((section) => section.id),
    title: page.title,
    banners: texts(".banner span"),
    captions: texts("figcaption"),
    units: texts(".unit"),
    rows: all("tr").map((row) => [...row.children].map((cell) => cell.textContent?.trim())),
    shades: all(".heat td").map((cell) => cell.classList[1] ?? ""),
    strokes: all(".line").map((line) => (line.getAttribute("d") ?? "").split("M").length - 1),
    ...Object.fromEntries(shapes),
  };
}

addEventListener("load", () => {
  const pages = [...document.querySelectorAll("iframe")].map(probe);
  document.body.textContent = btoa(unescape(encodeURIComponent(JSON.stringify({ pages }))));
});
