/** The whole scheme, always in view. One click reaches any category, and so do two keys. */

import { button, html } from "../dom.js";

/** @typedef {import("../types.js").Category} Category */

export class Picker {
  /** @type {Category[] | null} The group whose first key was pressed. */
  #group = null;
  /** @type {Category | null} The category that waits for its severity. */
  #category = null;
  #scheme;
  #listener;
  #columns;
  #severities;

  /**
   * @param {import("../types.js").Scheme} scheme
   * @param {object} listener
   * @param {(category: Category) => boolean} listener.allow Whether the category fits the selected words.
   * @param {(category: Category, severity: string) => void} listener.choose
   */
  constructor(scheme, listener) {
    this.#scheme = scheme;
    this.#listener = listener;
    this.#columns = scheme.groups.map((group) => this.#column(group));
    const choices = scheme.severities.map((name, place) =>
      button(name, String(place + 1), () => this.#rate(name)),
    );
    this.#severities = html("div", { class: "severities", role: "status" }, "How severe?", ...choices);
    this.element = html(
      "div",
      { class: "picker", role: "group", "aria-label": "Error categories" },
      this.#severities,
      html("div", { class: "groups" }, ...this.#columns),
    );
    this.reset();
  }

  reset() {
    this.#await(null, null);
  }

  /**
   * Between a tag's first key and its last, every key is the picker's, and a stray one cancels.
   * @param {string} key
   * @param {boolean} shift
   */
  press(key, shift) {
    if (key === "Shift" || key === "Tab") return false;
    if (this.#category) this.#rate(this.#scheme.severities[key === "Enter" ? 0 : Number(key) - 1]);
    else if (this.#group) this.#pick(this.#group.find(({ keys }) => keys[1] === key));
    else {
      const group = this.#groupOf(key);
      if (!group || shift) return false;
      if (group.length === 1) this.#pick(group[0]);
      else this.#await(group, null);
    }
    return true;
  }

  /**
   * A command whose key starts a category is reached with Shift. Say so wherever the key is shown.
   * @param {Element} root
   */
  markTakenKeys(root) {
    for (const key of root.querySelectorAll("kbd")) {
      if (this.#groupOf(key.textContent?.toLowerCase()) && !key.closest(".picker")) key.prepend("Shift ");
    }
  }

  /** @param {string | undefined} key */
  #groupOf(key) {
    return this.#scheme.groups.find(([main]) => main.keys[0] === key);
  }

  /** @param {Category[]} group */
  #column(group) {
    const buttons = group.map((category) => {
      const choice = button(category.label, category.keys[category.depth ? 1 : 0].toUpperCase(), () =>
        this.#pick(category),
      );
      choice.classList.toggle("deep", category.depth > 1);
      choice.title = category.help;
      choice.style.setProperty("--depth", String(category.depth));
      return choice;
    });
    return html("div", { class: "group", role: "group", "aria-label": group[0].label }, ...buttons);
  }

  /** @param {Category | undefined} category */
  #pick(category) {
    this.reset();
    if (!category || !this.#listener.allow(category)) return;
    if (this.#scheme.severities.length) this.#await(null, category);
    else this.#listener.choose(category, "");
  }

  /** @param {string | undefined} severity */
  #rate(severity) {
    const category = this.#category;
    this.reset();
    if (category && severity) this.#listener.choose(category, severity);
  }

  /**
   * @param {Category[] | null} group
   * @param {Category | null} category
   */
  #await(group, category) {
    this.#group = group;
    this.#category = category;
    this.#columns.forEach((column, place) =>
      column.classList.toggle("awaited", this.#scheme.groups[place] === group),
    );
    this.#severities.hidden = !category;
  }
}
