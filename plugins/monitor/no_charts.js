// Takes the place of Chart.js in a build that has none.
"use strict";

class Chart {
  static defaults = { font: {} };

  constructor(canvas) {
    canvas.parentElement.replaceWith(note("This chart is left out, because the program was built without Chart.js."));
  }

  destroy() {}
}
