// A frame takes the height of its page. Load events do not bubble, hence the capture.
document.addEventListener("load", ({target}) => {
  if (target.tagName !== "IFRAME") return;
  const body = target.contentDocument.body;
  new ResizeObserver(() => { target.style.height = `${body.offsetHeight + 2}px`; }).observe(body);
}, true);
