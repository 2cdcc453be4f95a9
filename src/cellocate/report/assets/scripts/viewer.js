// 3Dmol.js. One viewer serves every protein, since a browser allows few WebGL contexts.

let stage3d;

function createStage() {
  if (!document.createElement("canvas").getContext("webgl2")) return null;
  const element = html("div.viewer", {
    tabindex: 0,
    role: "img",
    "aria-label": "3D view of the structure",
  });
  const viewer = $3Dmol.createViewer(element, {
    backgroundColor: "white",
    antialias: true,
    disableFog: true,
    cartoonQuality: 8,
  });
  viewer.setViewStyle({ style: "outline", color: "#33414f", width: 0.02 });
  viewer.setProjection("orthographic");
  const turn = (degrees, axis) => () => viewer.rotate(degrees, axis);
  const zoom = (factor) => () => viewer.zoom(factor);
  const moves = {
    ArrowLeft: turn(-15, "vy"),
    ArrowRight: turn(15, "vy"),
    ArrowUp: turn(-15, "vx"),
    ArrowDown: turn(15, "vx"),
    "+": zoom(1.2),
    "=": zoom(1.2),
    "-": zoom(1 / 1.2),
  };
  element.addEventListener("keydown", (event) => {
    if (!(event.key in moves) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    moves[event.key]();
  });
  return { element, viewer };
}

/** The viewer with this chain in it, or null without WebGL. */
function openViewer(chain) {
  if (!(stage3d ??= createStage())) return null;
  const { element, viewer } = stage3d;
  viewer.removeAllModels();
  const model = viewer.addModel(pdbText(chain), "pdb");
  // A ribbon takes its twist from the O atoms.
  const style =
    chain.missing.size > 0.2 * chain.ca.length
      ? { style: "trace", thickness: 0.5 }
      : { arrows: true };
  // Its size is known only once it is in the page.
  new ResizeObserver((_, observer) => {
    observer.disconnect();
    viewer.resize();
    viewer.setView([0, 0, 0, 0, 0, 0, 0, 1]);
    viewer.zoomTo();
    const reach = (axis) => largest(chain.ca.map((point) => Math.abs(point[axis]))) + 3;
    const [centre, corner] = viewer.modelToScreen([
      { x: 0, y: 0, z: 0 },
      { x: reach(0), y: reach(1), z: 0 },
    ]);
    viewer.zoom(
      Math.min(
        element.clientWidth / Math.abs(corner.x - centre.x),
        element.clientHeight / Math.abs(corner.y - centre.y),
      ) / 2.2,
    );
    viewer.render();
  }).observe(element);
  return {
    element,
    paint(colour) {
      model.setStyle({}, { cartoon: { ...style, colorfunc: (atom) => colour(atom.b) } });
      if (element.isConnected) viewer.render();
    },
    /** A quaternion: x, y, z, w. */
    rotation: () => viewer.getView().slice(4, 8),
    png: () =>
      Uint8Array.from(atob(viewer.pngURI().split(",")[1]), (letter) => letter.charCodeAt(0)),
  };
}
