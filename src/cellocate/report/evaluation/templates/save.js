for (const figure of document.querySelectorAll("figure")) {
  const button = figure.querySelector("button");
  button.hidden = false;
  button.addEventListener("click", () => {
    const text = new XMLSerializer().serializeToString(figure.querySelector("svg"));
    const link = document.createElement("a");
    link.href = `data:image/svg+xml,${encodeURIComponent(text)}`;
    link.download = `${figure.dataset.file}.svg`;
    link.click();
  });
}
