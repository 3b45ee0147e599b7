// A long training pair scrolls sideways. Start each at its traced links, or else at its traced word.

for (const frame of document.querySelectorAll(".origin")) {
  const traced = frame.querySelector("path.first") ?? frame.querySelector('[font-weight="bold"]');
  if (traced) {
    const offset = traced.getBoundingClientRect().left - frame.getBoundingClientRect().left;
    frame.scrollLeft = offset - frame.clientWidth / 2;
  }
}
