// Type Devanagari in Latin letters, much as in ITRANS. The letters change as they are typed.
"use strict";

const pairsOf = (text) => new Map(text.trim().split(/\s+/).flatMap((entry) => {
  const [keys, ...letters] = entry.split("=");
  return keys.split(",").map((key) => [key, letters]);
}));

const CONSONANTS = pairsOf(`k=क kh=ख g=ग gh=घ ~N=ङ ch,c=च chh,Ch=छ j=ज jh=झ ~n=ञ T=ट Th=ठ D=ड Dh=ढ N=ण
  t=त th=थ d=द dh=ध n=न p=प ph=फ b=ब bh=भ m=म y=य r=र l=ल L=ळ v,w=व sh=श Sh,S=ष s=स h=ह
  x=क्ष GY=ज्ञ q=क़ K=ख़ G=ग़ z=ज़ f=फ़ .D=ड़ .Dh=ढ़ ~r=ऱ`);
// Each as a letter, and as a matra.
const VOWELS = pairsOf(`a=अ= aa,A=आ=ा i=इ=ि ii,I,ee=ई=ी u=उ=ु uu,U,oo=ऊ=ू R,RRi=ऋ=ृ RR,RRI=ॠ=ॄ LLi=ऌ=ॢ
  e=ए=े ai=ऐ=ै o=ओ=ो au=औ=ौ E=ॲ=ॅ O=ऑ=ॉ`);
const SIGNS = pairsOf(`M,.n=ं .N=ँ H=ः .h=् .x=़ .a=ऽ OM=ॐ |=। ||=॥ _=
  0=० 1=१ 2=२ 3=३ 4=४ 5=५ 6=६ 7=७ 8=८ 9=९`);
const LATIN_KEYS = [CONSONANTS, VOWELS, SIGNS].flatMap((table) => [...table.keys()]).sort((a, b) => b.length - a.length);
const [VIRAMA] = SIGNS.get(".h");

// A word's last consonant keeps its vowel, as in Hindi. `before` is the text up to the caret: a
// vowel that is typed just after one of its consonants becomes that consonant's matra.
function transliterate(typed, before = "") {
  let [result, bare, joins] = ["", /[क-ह]़?$/.test(before.normalize("NFD")), false];
  while (typed) {
    const key = LATIN_KEYS.find((candidate) => typed.startsWith(candidate)) ?? typed[0];
    const consonant = CONSONANTS.get(key);
    result += consonant ? (joins ? VIRAMA : "") + consonant : (VOWELS.get(key)?.[bare ? 1 : 0] ?? SIGNS.get(key) ?? key);
    [typed, bare, joins] = [typed.slice(key.length), Boolean(consonant), Boolean(consonant)];
  }
  return result;
}

const latin = {
  // The Latin letters of the word being typed, and the field's text and caret once they were.
  word: null,

  start() {
    press("latin", localStorage.getItem("digitize latin"));
    for (const id of ["field", "query", "wrong", "right"]) byId(id).addEventListener("beforeinput", (event) => this.type(event));
    const shown = [VOWELS, CONSONANTS, SIGNS].flatMap((table) => [...table]).filter(([key, [letter]]) => letter && !/\d/.test(key));
    byId("latin-list").append(...shown.map(([key, [letter]]) => element("span", {}, element("kbd", {}, key), ` ${letter}`)));
  },

  toggle() {
    press("latin", !isPressed("latin"));
    localStorage.setItem("digitize latin", isPressed("latin") ? "on" : "");
    this.word = null;
  },

  type(event) {
    const field = event.target;
    const { selectionStart: start, selectionEnd: end, value } = field;
    const open = this.word?.value === value && this.word.end === start && start === end && this.word.typed ? this.word : null;
    this.word = null;
    if (!isPressed("latin") || event.isComposing) return;
    let typed;
    if (event.inputType === "insertText" && /^[!-~]+$/.test(event.data)) typed = (open?.typed ?? "") + event.data;
    else if (event.inputType === "deleteContentBackward" && open) typed = open.typed.slice(0, -1);
    else return;
    event.preventDefault();
    const from = open?.from ?? start;
    field.setRangeText(transliterate(typed, value.slice(0, from)), from, end, "end");
    this.word = { typed, from, value: field.value, end: field.selectionEnd };
    field.dispatchEvent(new Event("input"));
  },
};
