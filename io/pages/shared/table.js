// Sortable tables. A column has a `name`, a `valueOf(row)` to sort by, and perhaps a `show(row)`.
"use strict";

const FIRST_ROWS = 12;

const numberColumn = (name, valueOf, format = whole) => (
  { name, valueOf, show: (row) => (Number.isFinite(valueOf(row)) ? format(valueOf(row)) : "–"), isNumber: true });

class Table {
  /** At first the rows fall, or rise, by the column `sortedBy`. With a search, those stay whose `itemOf` is covered by it. */
  constructor(section, { id, heading, rows, columns, sortedBy, itemOf, extra = null, direction = -1, shown = FIRST_ROWS }, choice) {
    Object.assign(this, { rows, itemOf, choice, direction, shown, columns: columns.filter(Boolean) });
    this.column = this.columns.find((column) => column.name === sortedBy);
    this.body = element("div");
    section.append(element("div", { id }, element("h3", {}, heading), extra, this.body));
    if (itemOf) choice.listeners.push(() => this.draw());
    this.draw();
  }

  sortBy(column) {
    this.direction = column === this.column ? -this.direction : column.isNumber ? -1 : 1;
    this.column = column;
    this.draw();
  }

  /** Rows without a value come last in either direction. */
  sortedRows() {
    const kept = this.itemOf && this.choice.item ? this.rows.filter((row) => this.choice.covers(this.itemOf(row))) : this.rows;
    const keyed = kept.map((row) => ({ row, key: this.column.valueOf(row) }));
    const hasNone = ({ key }) => Number.isNaN(key) || key === "";
    keyed.sort((a, b) => hasNone(a) - hasNone(b) || this.direction * ((a.key > b.key) - (a.key < b.key)));
    return keyed.map(({ row }) => row);
  }

  draw() {
    const rows = this.sortedRows();
    const classOf = (column) => ({ className: column.isNumber ? "number" : "" });
    const order = this.direction > 0 ? "ascending" : "descending";
    const heads = this.columns.map((column) => element("th",
      { ...classOf(column), ariaSort: column === this.column ? order : null },
      element("button", { onclick: () => this.sortBy(column) }, column.name)));
    const lines = rows.slice(0, this.shown).map((row) => element("tr", {},
      this.columns.map((column) => element("td", classOf(column), (column.show ?? column.valueOf)(row)))));
    const showMore = () => {
      this.shown *= 4;
      this.draw();
    };
    this.body.replaceChildren(rows.length === 0 ? note("None.") : element("div", { className: "scroll" },
      element("table", {}, element("thead", {}, element("tr", {}, heads)), element("tbody", {}, lines)),
      rows.length > this.shown &&
        note(`${whole(this.shown)} of ${whole(rows.length)} rows. `, element("button", { onclick: showMore }, "Show more"))));
  }
}
