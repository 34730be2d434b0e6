// Draw one sentence's tree. Python has placed the boxes, as for a compression's picture.
function shape(name, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.append(...children);
  return made;
}

function drawTree(sentence, probabilities, classOf, sizes) {
  const [width, height] = [sentence.size[0], sentence.size[1] + sizes.box];
  const half = sizes.box / 2;
  const picture = shape("svg", {
    width, height, viewBox: `0 0 ${width} ${height}`, "text-anchor": "middle",
    style: `min-width: ${0.85 * width}px`,
  });
  sentence.boxes.forEach(([x, y, wide], node) => {
    const word = sentence.words.indexOf(node);
    const group = shape("g", { class: classOf(node) }, shape("title", {}, sentence.labels[node]));
    if (node) {
      const [fromX, fromY] = sentence.boxes[sentence.parents[node]];
      const [top, bottom] = [fromY + half, fromY + sizes.row - half];
      const curve = `C${fromX} ${(top + bottom) / 2} ${x} ${top} ${x} ${bottom}`;
      group.append(shape("path", { d: `M${fromX} ${top}${curve}V${y - half}` }));
    }
    const box = { x: x - wide / 2, y: y - half, width: wide, height: sizes.box };
    const text = { x, y, dy: ".35em", "font-size": word < 0 ? sizes.tag : sizes.word };
    group.append(
      shape("rect", { ...box, rx: word < 0 ? half : 4 }),
      shape("text", text, sentence.shortened[node] ?? sentence.labels[node]),
    );
    picture.append(group);
    if (word >= 0) {
      const below = { x, y: y + sizes.box + 4, class: "probability", "font-size": sizes.tag + 1 };
      picture.append(shape("text", below, probabilities[word].toFixed(2).replace(/^0/, "")));
    }
  });
  return picture;
}
