// What every page does: it unpacks the data that it carries, draws itself, and shows details under the pointer.
"use strict";

async function unpack(id) {
  const text = atob(document.getElementById(id).textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; ++i) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).text();
}

/** `draw` fills the page. A test waits for the mark that follows. */
function startPage(draw) {
  draw().then(() => (document.body.dataset.drawn = "true"), (error) => {
    document.querySelector("header").append(notice(`This browser could not draw the page: ${error}`));
    throw error;
  });
}

function setTitle(title) {
  document.title = document.querySelector("h1").textContent = title;
}

/** A heading, and those of the `[name, value]` pairs that have a value. */
function factList(heading, facts) {
  const terms = facts.filter(([, value]) => value).map(([name, value]) => (
    element("div", {}, element("dt", {}, name), element("dd", {}, value))));
  return [element("strong", {}, heading), element("dl", {}, terms)];
}

/** Shows `content` beside the pointer, or nothing if it is null. */
function showTooltip(content, pointer) {
  const tooltip = document.getElementById("tooltip");
  tooltip.hidden = content === null;
  if (content === null) return;
  tooltip.replaceChildren(...content);
  const beside = (at, size, room) => Math.max(0, at + 16 + size < room ? at + 16 : at - 16 - size);
  tooltip.style.left = `${beside(pointer.clientX, tooltip.offsetWidth, document.documentElement.clientWidth)}px`;
  tooltip.style.top = `${beside(pointer.clientY, tooltip.offsetHeight, innerHeight)}px`;
}
