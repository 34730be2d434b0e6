// Filter, sort and list the sentences. Text enters the page only as text nodes, never as markup.
const one = (selector, within = document) => within.querySelector(selector);
const every = (selector, within = document) => [...within.querySelectorAll(selector)];
const { sizes, sentences, errors } = JSON.parse(one("#data").textContent);
const runs = sentences[0].kept.map((_, run) => run);
const two = runs.length === 2;
const STEP = 25;

function element(name, className, ...children) {
  const made = Object.assign(document.createElement(name), { className });
  made.append(...children);
  return made;
}

const isRight = (sentence, run, node) => sentence.kept[run][node] === sentence.reference[node];
const outcome = (sentence, run, node) =>
  (isRight(sentence, run, node) ? "right" : "wrong") +
  (sentence.kept[run][node] === "1" ? "-keep" : "-drop");
const KINDS = {
  "": () => true,
  "wrong-keep": (sentence, node) => runs.some((n) => outcome(sentence, n, node) === "wrong-keep"),
  "wrong-drop": (sentence, node) => runs.some((n) => outcome(sentence, n, node) === "wrong-drop"),
  disagree: (sentence, node) => sentence.kept[0][node] !== sentence.kept[1][node],
  A: (sentence, node) => isRight(sentence, 0, node) && !isRight(sentence, 1, node),
  B: (sentence, node) => isRight(sentence, 1, node) && !isRight(sentence, 0, node),
};

sentences.forEach((sentence, position) => {
  const { labels, parents } = sentence;
  const words = [...labels.keys()].filter((node) => parents[node + 1] !== node);
  const count = (kind) => words.filter((node) => KINDS[kind](sentence, node)).length;
  const wrong = runs.map((run) => words.filter((node) => !isRight(sentence, run, node)).length);
  const figures = two
    ? [...wrong, count("disagree"), wrong[1] - wrong[0]]
    : [count("wrong-keep"), count("wrong-drop"), Math.round((100 * wrong[0]) / words.length)];
  sentence.words = words;
  sentence.columns = [position, words.length, ...figures];
  sentence.text = `${sentence.id}\n${words.map((node) => labels[node]).join(" ")}`.toLowerCase();
});

let chosen = null; // This is the clicked row's button, and its nodes that are wrong.
let found = [];

// Return the nodes that the filters ask for, or null if they ask for none in particular.
function hits(sentence) {
  const kind = one("#kind").value;
  if (!chosen && !kind) return null;
  const nodes = chosen
    ? [...sentence.labels.keys()].filter((node) => chosen.nodes.has(sentence.start + node))
    : sentence.words;
  return nodes.filter((node) => KINDS[kind](sentence, node));
}

function sentenceRow(sentence) {
  const differing = two ? sentence.words.filter((node) => KINDS.disagree(sentence, node)) : [];
  const marked = new Set(hits(sentence) ?? differing);
  const isBelowMark = (node) => node >= 0 && (marked.has(node) || isBelowMark(sentence.parents[node]));
  const badge = (run) => (two ? [element("b", `badge ${"AB"[run]}`, "AB"[run])] : []);
  const classOf = (run, node, isMarked) => outcome(sentence, run, node) + (isMarked ? " marked" : "");
  const lines = runs.map((run) => {
    const words = sentence.words.flatMap((node, word) => {
      const span = element("span", classOf(run, node, isBelowMark(node)), sentence.labels[node]);
      span.title = `keep probability ${sentence.probabilities[run][word]}`;
      return [span, " "];
    });
    return Object.assign(element("p", "", ...badge(run), ...words), { dir: two ? "ltr" : "auto" });
  });
  const button = Object.assign(element("button", "", sentence.id), { ariaExpanded: false });
  const figures = sentence.columns.slice(1).map((value) => element("td", "", value));
  const row = element("tr", "sentence", element("th", "", button, ...lines), ...figures);

  let trees = null;
  row.onclick = (event) => {
    if (event.target !== button && !getSelection().isCollapsed) return; // Text is being selected.
    if (trees) {
      trees.hidden = !trees.hidden;
    } else {
      const panes = runs.map((run) => {
        const classes = (node) => classOf(run, node, marked.has(node));
        const picture = drawTree(sentence, sentence.probabilities[run], classes, sizes);
        const pane = element("div", "tree", picture);
        pane.onscroll = () => panes.forEach((other) => (other.scrollLeft = pane.scrollLeft));
        return pane;
      });
      const pictures = panes.flatMap((pane, run) => [...badge(run), pane]);
      const note = element("p", "note", "Below each word is its keep probability.");
      const cell = Object.assign(element("td", "", ...pictures, note), { colSpan: row.cells.length });
      row.after((trees = element("tr", "trees", cell)));
    }
    button.ariaExpanded = !trees.hidden;
  };
  return row;
}

function showMore() {
  const shown = every(".sentence").length;
  one("#sentences tbody").append(...found.slice(shown, shown + STEP).map(sentenceRow));
  one("#more").hidden = shown + STEP >= found.length;
}

function list() {
  const query = one("#search").value.trim().toLowerCase();
  found = sentences.filter((own) => own.text.includes(query) && hits(own)?.length !== 0);
  const count = (rows) => rows.length.toLocaleString("en");
  one("#found").textContent = `${count(found)} of ${count(sentences)}`;
  one("#sentences tbody").replaceChildren();
  showMore();
}

// A click on a heading calls sort(column, sign), and a second click turns the order round.
function makeSortable(table, sort) {
  const headings = every("thead tr:last-child th", table);
  headings.forEach((heading, column) => {
    heading.onclick = () => {
      const rises = heading.ariaSort ? heading.ariaSort === "descending" : column === 0;
      for (const other of headings) other.ariaSort = null;
      heading.ariaSort = rises ? "ascending" : "descending";
      sort(column, rises ? 1 : -1);
    };
  });
  return headings;
}

function choose(next) {
  if (chosen) chosen.button.ariaPressed = false;
  chosen = next;
  one("#chosen").hidden = !chosen;
  if (chosen) {
    chosen.button.ariaPressed = true;
    one("#chosen").textContent = `${chosen.table}: ${chosen.button.textContent}`;
  }
  list();
}

every(".breakdown").forEach((panel, table) => {
  const rows = every("tbody tr", panel);
  rows.forEach((row, position) => {
    const button = one("button", row);
    row.onclick = () => {
      if (chosen?.button === button) return choose(null);
      choose({ button, table: panel.dataset.name, nodes: new Set(errors[table][position]) });
      // Bring the first result into view, and move the page no further than that needs.
      (one(".sentence") ?? one("#found")).scrollIntoView({ block: "nearest" });
    };
  });
  makeSortable(panel, (column, sign) => {
    const text = (row) => row.cells[column].textContent;
    const value = (row) => parseFloat(text(row).replaceAll(",", "")) || 0;
    const byName = (a, b) => text(a).localeCompare(text(b), "en", { numeric: true });
    const compare = column ? (a, b) => value(a) - value(b) : byName;
    one("tbody", panel).append(...rows.sort((a, b) => sign * compare(a, b)));
  });
  every(".tab")[table].onclick = () => {
    every(".breakdown").forEach((other, n) => (other.hidden = n !== table));
    every(".tab").forEach((tab, n) => (tab.ariaPressed = n === table));
  };
});

one("#search").oninput = one("#kind").onchange = list;
one("#chosen").onclick = () => choose(null);
one("#more").onclick = showMore;
const headings = makeSortable(one("#sentences"), (column, sign) => {
  const compare = (a, b, n) => a.columns[n] - b.columns[n];
  sentences.sort((a, b) => sign * compare(a, b, column) || compare(a, b, 0));
  list();
});
// The list starts with the greatest share of errors, or with the most disagreements.
headings[4].click();
