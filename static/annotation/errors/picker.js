/**
 * The scheme's categories. One click reaches any of them, and so do two keys. A phone has room only for the
 * main categories and those under one of them.
 */

import { button, html, PHONE } from "../dom.js";

/** @typedef {import("../types.js").Category} Category */

export class Picker {
  /** @type {Category[] | null} The group whose first key was pressed. */
  #group = null;
  #groups;
  #choose;
  #columns;
  /** Stands above the main categories, so that these stay under the finger. */
  #opened = html("div", { class: "opened" });

  /**
   * @param {Category[][]} groups
   * @param {(category: Category) => void} choose
   */
  constructor(groups, choose) {
    this.#groups = groups;
    this.#choose = choose;
    this.#columns = groups.map((group) => this.#column(group));
    this.element = html(
      "div",
      { class: "picker", role: "group", "aria-label": "Error categories" },
      this.#opened,
      html("div", { class: "groups" }, ...this.#columns),
    );
    this.element.hidden = !groups.length;
  }

  /** Whether a category's first key waits for its second. */
  get isOpen() {
    return this.#group !== null;
  }

  reset() {
    this.#open(null);
  }

  /**
   * Between a category's two keys, every key is the picker's, and a stray one cancels.
   * @param {string} key
   * @param {boolean} shift
   */
  press(key, shift) {
    if (key === "Shift" || key === "Tab") return false;
    if (this.#group) this.#pick(this.#group.find(({ keys }) => keys[1] === key));
    else {
      const group = this.#groupOf(key);
      if (!group || shift) return false;
      if (group.length === 1) this.#pick(group[0]);
      else this.#open(group);
    }
    return true;
  }

  /**
   * A command whose key starts a category is reached with Shift. Say so wherever the key is shown.
   * @param {Element} root
   */
  markTakenKeys(root) {
    if (!this.#groups.length) return;
    for (const key of root.querySelectorAll("kbd")) {
      if (this.#groupOf(key.textContent?.toLowerCase()) && !key.closest(".picker")) key.prepend("Shift ");
    }
  }

  /** @param {string | undefined} key */
  #groupOf(key) {
    return this.#groups.find(([main]) => main.keys[0] === key);
  }

  /** @param {Category[]} group */
  #column(group) {
    const [main, ...others] = group;
    const open = () => (PHONE.matches && others.length ? this.#open(group) : this.#pick(main));
    const buttons = [this.#button(main, open), ...others.map((other) => this.#button(other))];
    return html("div", { class: "group", role: "group", "aria-label": main.label }, ...buttons);
  }

  /**
   * @param {Category} category
   * @param {() => void} action
   */
  #button(category, action = () => this.#pick(category)) {
    const choice = button(category.label, category.keys[category.depth ? 1 : 0].toUpperCase(), action);
    choice.classList.toggle("deep", category.depth > 1);
    choice.title = category.help;
    choice.style.setProperty("--depth", String(category.depth));
    return choice;
  }

  /** @param {Category | undefined} category */
  #pick(category) {
    this.reset();
    if (category) this.#choose(category);
  }

  /** @param {Category[] | null} group */
  #open(group) {
    this.#group = group;
    this.#columns.forEach((column, place) =>
      column.classList.toggle("awaited", this.#groups[place] === group),
    );
    const choices =
      PHONE.matches && group
        ? [...group.slice(1), { ...group[0], label: `Other ${group[0].label.toLowerCase()}` }]
        : [];
    this.#opened.replaceChildren(...choices.map((category) => this.#button(category)));
  }
}
