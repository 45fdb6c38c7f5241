// Filters apply as they are chosen, and dragging across the histogram selects a range of risk.

const form = document.querySelector("#filters");
const histogram = document.querySelector("#histogram");

// Arrow keys change a list at every step, so only a choice by pointer applies at once.
let byPointer = false;
form.addEventListener("pointerdown", () => (byPointer = true));
form.addEventListener("keydown", () => (byPointer = false));
form.addEventListener("change", (event) => byPointer && event.target.matches("select") && form.requestSubmit());

if (histogram) {
  const step = Number(histogram.dataset.step);
  let anchor = null;

  const barAt = (event) => {
    const box = histogram.getBoundingClientRect();
    const percent = Math.min(Math.max((100 * (event.clientX - box.left)) / box.width, 0), 99);
    return percent - (percent % step);
  };

  const extend = (event) => {
    if (anchor === null) return;
    const [low, last] = [anchor, barAt(event)].sort((a, b) => a - b).map(Math.round);
    form.elements.low.value = low;
    form.elements.high.value = last + step;
    for (const bar of histogram.querySelectorAll("rect")) {
      bar.classList.toggle("chosen", low <= bar.dataset.low && bar.dataset.low <= last);
    }
  };

  histogram.addEventListener("pointerdown", (event) => {
    histogram.setPointerCapture(event.pointerId);
    anchor = barAt(event);
  });
  histogram.addEventListener("pointermove", extend);
  histogram.addEventListener("pointercancel", () => (anchor = null));
  histogram.addEventListener("pointerup", (event) => {
    extend(event);
    form.requestSubmit();
  });
}
