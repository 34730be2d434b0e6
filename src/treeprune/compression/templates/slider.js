// A notebook runs this once for each picture, and not from where it stands in the page.
for (const picture of document.querySelectorAll(".treeprune-picture[data-stops]")) {
  const part = (name) => picture.querySelector(".tp-" + name);
  const slider = part("slider").querySelector("input");
  if (slider.oninput) continue;

  let stops;
  slider.oninput = () => {
    stops ??= JSON.parse(picture.dataset.stops);
    const stop = stops[slider.valueAsNumber];
    part("source").replaceChildren();
    stop.runs.forEach((run, index) => {
      const deleted = Object.assign(document.createElement("del"), { textContent: run });
      part("source").append(index % 2 ? deleted : run);
    });
    part("compression").textContent = stop.text;
    part("warnings").textContent = stop.warnings;
    part("length").textContent = stop.length;
    slider.setAttribute("aria-valuetext", stop.length);
    picture.querySelectorAll(".tp-node").forEach((node, index) => {
      node.setAttribute("opacity", stop.nodes[index] === "1" ? 1 : 0.45);
    });
  };
  slider.setAttribute("aria-valuetext", part("length").textContent);
  part("slider").hidden = false;
}
