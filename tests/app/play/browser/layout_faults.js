// What is wrong with the screen as it stands, in words. It ends scrolled as it began.
function layoutFaults() {
  const faults = [];
  const all = (selector) => [...document.querySelectorAll(selector)].filter((one) => one.checkVisibility());
  const name = (element) => element.ariaLabel ?? element.textContent.slice(0, 30);
  const isHit = (element, across, down) => {
    const box = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(box.left + across * box.width, box.top + down * box.height));
  };
  const isInView = (element) => [[0.15, 0.15], [0.85, 0.85], [0.5, 0.5]].every((spot) => isHit(element, ...spot));
  const menu = all(".menu").length > 0;

  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
  const atStake = ".card.lit, .middle .lit .card, .wide .card, .pile .legal, .pile span.card, .goal .card";
  for (const element of all(menu ? ".menu > .card" : `.prompt, .own .hand .card, .hinted, ${atStake}`)) {
    if (!isInView(element)) faults.push(`out of view: ${name(element)}`);
  }
  const texts = document.createTreeWalker(document.querySelector(".screen"), NodeFilter.SHOW_TEXT);
  while ((innerWidth <= 640 || innerHeight <= 480) && texts.nextNode()) {
    const { parentElement: holder, data } = texts.currentNode;
    const size = parseFloat(getComputedStyle(holder).fontSize);
    if (data.trim() && size > 0 && size < 11 && holder.checkVisibility() && !holder.closest("svg")) faults.push(`${size} px: ${data}`);
  }
  for (const box of all(".team > span, .mistakes .button, .tokens .caption, .group > span")) {
    if (box.scrollWidth > box.clientWidth + 1 || box.scrollHeight > box.clientHeight + 3) faults.push(`cut or overflowing: ${name(box)}`);
  }
  for (const count of all(":is(.chips, .tokens) .count")) {
    if (count.getBoundingClientRect().left < count.parentElement.querySelector(".art").getBoundingClientRect().right - 1) faults.push(`covered: ${name(count.parentElement)}`);
  }
  for (const card of all(".ticker .card")) {
    for (const line of all(".drill, .presence > div")) {
      if (line.getBoundingClientRect().top < card.getBoundingClientRect().top) faults.push(`covered: ${name(line)}`);
    }
  }
  const scrolled = all(".screen *").filter((one) => one.scrollHeight > one.clientHeight).map((one) => [one, one.scrollTop]);
  for (const control of all(menu ? ".menu button" : ".legal, .under :is(button, input), .screen > header button")) {
    if (!isInView(control)) control.scrollIntoView({ block: "center" });
    if (!isHit(control, 0.5, 0.5)) faults.push(`out of reach: ${name(control)}`);
  }
  if (all(".screen, .stage").some((frame) => frame.scrollTop || frame.scrollLeft)) faults.push("the frame had to scroll");
  for (const [one, top] of scrolled) one.scrollTop = top;
  const offered = [...document.querySelectorAll(".legal")].filter((one) => !one.checkVisibility());
  return [...faults, ...offered.map((one) => `hidden: ${name(one)}`)];
}
