/**
 * The shapes that the server sends, and the contract between the work page and its editors.
 *
 * @typedef {"open" | "done" | "skipped" | "abandoned"} State
 * @typedef {{tokens: string[], language: string, direction: "ltr" | "rtl"}} Sentence
 * @typedef {{passed: boolean, notes: string[]}} Feedback
 * @typedef {{answer: any, state: State, flagged: boolean, comment: string}} Work
 *
 * @typedef {object} TaskFacts
 * @property {number} id
 * @property {number} number Its place among this person's tasks, from 1.
 * @property {number | null} previous
 * @property {number | null} next
 * @property {number} revision
 * @property {number} seconds
 * @property {boolean} practice
 * @property {Feedback | null} feedback
 * @property {any} content What the editor shows.
 * @typedef {TaskFacts & Work} Task
 *
 * @typedef {Work & {task: number, writer: string, sequence: number, revision: number, seconds: number}} Change
 * @typedef {{tasks: Task[], done: number, left: number, message: string}} Hand
 *
 * @typedef {{path: string, keys: string, label: string, help: string, depth: number, missing: boolean}} Category
 * @typedef {{groups: Category[][], severities: string[]}} Scheme Each group starts with its top category.
 *
 * @typedef {object} Page
 * @property {"links" | "disputes" | "judgments" | "errors"} editor
 * @property {string} outbox Names this person's unsent changes to this campaign.
 * @property {string} drawUrl
 * @property {string} tasksUrl
 * @property {number | null} task The task to open first.
 * @property {number | null} last The newest task that this person has.
 * @property {Scheme} scheme
 *
 * @typedef {object} Host
 * @property {any} content
 * @property {Scheme} scheme
 * @property {(answer: any) => void} change Saves a new answer, and shows it.
 * @property {(answer: any) => void} finish Saves a final answer, and moves on.
 * @property {(text: string) => void} say
 *
 * @typedef {object} Editor
 * @property {HTMLElement} element
 * @property {(answer: any) => void} show
 * @property {(key: string, shift: boolean) => boolean} press Whether the key was the editor's.
 * @property {(answer: any) => string} problem Why the answer cannot be finished, or nothing.
 * @property {(answer: any) => {question: string, answer: any} | null} [confirm] What to ask before finishing.
 */
export {};
