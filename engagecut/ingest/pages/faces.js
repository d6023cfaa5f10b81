// Draws a button over each face, so that one can be picked by mouse or keyboard.

const middle = (box) => box.left + box.width / 2;
const overlaps = (a, b) =>
  Math.abs(middle(a) - middle(b)) < a.width / 2 && Math.abs(a.top + a.height / 2 - b.top - b.height / 2) < a.height / 2;

export function drawFaces(layer, faces, followed, onPick) {
  const ordered = [...faces].sort((a, b) => middle(a) - middle(b));
  // Buttons are reused, so that the one in focus keeps it.
  while (layer.children.length > ordered.length) layer.lastChild.remove();
  ordered.forEach((face, index) => {
    const button = layer.children[index] ?? layer.appendChild(document.createElement("button"));
    button.className = "face";
    button.setAttribute("aria-label", `Follow face ${index + 1} of ${ordered.length}`);
    button.setAttribute("aria-pressed", Boolean(followed && overlaps(face, followed)));
    for (const side of ["left", "top", "width", "height"]) button.style[side] = `${face[side] * 100}%`;
    button.onclick = () => onPick(face);
  });
}
