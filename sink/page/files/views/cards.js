// No more of a card's number than its last four digits leaves the page.

export function lastFour(card = "") {
  return card.normalize("NFKC").replace(/\D/g, "").slice(-4);
}

/** Masks whatever looks like a card's number in free text, by the sink's own rule. */
export function maskCards(text) {
  return text.replace(/(?:[\d０-９][ -]?){14,}[\d０-９]/g, (card) => `****${lastFour(card)}`);
}
