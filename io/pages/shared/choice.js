// The search box. It works on a *model*, which has maps of `feds`, `modules` and their `sites`, and `detailsOf(item)`.
// A FED has an `id`, `channels` and `modules`; a channel a `fed`, a `number` and `modules`; a module a `detid` and `links`.
"use strict";

/** The two maps of the page, under the keys `feds` and `tracker`. */
const maps = {};

const isModule = (item) => "detid" in item;
const isChannel = (item) => "number" in item;

/** The FED or module that the search box names. Maps mark it, and tables keep only its rows. */
class Choice {
  item = null;
  listeners = [];

  constructor(model) {
    this.model = model;
    this.box = document.getElementById("search");
    this.box.oninput = () => this.search();
    this.box.onkeydown = (event) => event.key === "Enter" && this.scrollToItem();
  }

  search() {
    const text = this.box.value.trim();
    const id = Number(text.replace(/^(fed|detid|module)/i, "").replace(/[\s,]/g, ""));
    this.item = this.model.feds.get(id) ?? this.model.modules.get(id) ?? null;
    const panel = document.getElementById("selection");
    panel.hidden = text === "";
    const miss = this.model.sites.has(id)
      ? `Module ${id} (${this.model.sites.get(id).position}) is not cabled.`
      : `This report has no FED or module “${text}”.`;
    panel.replaceChildren(...(this.item ? this.model.detailsOf(this.item) : [miss]));
    for (const listener of this.listeners) listener();
  }

  choose(item) {
    this.box.value = isModule(item) ? item.detid : `FED ${item.id}`;
    this.search();
  }

  scrollToItem() {
    (isModule(this.item) ? maps.tracker : maps.feds).scrollToChoice();
  }

  /** Whether `item` is the chosen one, or is wired to it. */
  covers(item) {
    if (isChannel(item)) return item.fed === this.item || item.modules.includes(this.item);
    if (isModule(item)) return item === this.item || item.links.some((link) => link.channel.fed === this.item);
    return item === this.item || item.modules.includes(this.item);
  }

  link(item, text) {
    const onclick = (event) => {
      event.preventDefault();
      this.choose(item);
      this.scrollToItem();
    };
    return element("a", { href: "#", onclick }, text);
  }
}
