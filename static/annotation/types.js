/**
 * The shapes that the server sends, and the contract between the work page and its editors.
 *
 * @typedef {object} Sentence
 * @property {string} raw
 * @property {string[]} tokens
 * @property {[number, number][]} ranges Each token's start and end in `raw`, in code points.
 * @property {string} language
 * @property {"ltr" | "rtl"} direction
 *
 * @typedef {"open" | "done" | "skipped" | "abandoned"} State
 * @typedef {{passed: boolean, notes: string[]}} Feedback
 * @typedef {{answer: any, state: State, flagged: boolean, comment: string}} Work
 *
 * @typedef {object} TaskFacts
 * @property {number} id
 * @property {number} number Its place among this person's tasks, from 1.
 * @property {number | null} previous
 * @property {number | null} next
 * @property {number | null} document
 * @property {number} revision
 * @property {string} fingerprint Changes if the texts or their order do.
 * @property {number} seconds
 * @property {boolean} practice
 * @property {Feedback | null} feedback
 * @property {string[]} notices Why it has come back, or no longer matters.
 * @property {any} content What the editor shows.
 * @typedef {TaskFacts & Work} Task
 *
 * @typedef {{source: Sentence, outputs: Sentence[]}} Context A segment that is there to be read only.
 * @typedef {{id: number, segments: (number | Context)[], tasks: Task[]}} DocumentRecord
 * @typedef {{done: number, left: number, message: string}} Progress
 * @typedef {Progress & {campaign_key: string, tasks: Task[], documents: DocumentRecord[]}} Hand
 *
 * @typedef {{code: string, detail: string}} Refusal
 * @typedef {object} ChangeFacts
 * @property {number} task
 * @property {string} writer
 * @property {number} sequence
 * @property {number} revision
 * @property {number} seconds
 * @property {number} [number] The task's. A change that an earlier version of the page left has none.
 * @property {string} [fingerprint] Likewise.
 * @property {Refusal} [refusal]
 * @typedef {ChangeFacts & Work} Change
 *
 * @typedef {object} Category
 * @property {string} path
 * @property {string} keys
 * @property {string} label
 * @property {string} help
 * @property {number} depth
 * @property {boolean} missing It is marked on the source or the reference.
 * @property {boolean} of_source It is a fault of the source, and so of no one translation.
 *
 * @typedef {{low: number, high: number, anchors: {value: number, label: string}[]}} Scale
 *
 * @typedef {object} Scheme
 * @property {Category[][]} groups Each starts with its top category.
 * @property {string[]} severities
 * @property {string[]} grave The severities that weigh more than the first.
 * @property {Scale | null} scale
 * @property {boolean} omission_mark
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
 * @property {() => boolean} activate Asks to become the active segment of the document.
 * @property {(answer: any) => void} change Saves a new answer, and shows it.
 * @property {(answer: any) => void} finish Saves a final answer, and moves on.
 * @property {(text: string) => void} say
 *
 * @typedef {object} Editor There is one for each task on the screen.
 * @property {HTMLElement} element
 * @property {(answer: any) => void} show
 * @property {(key: string, shift: boolean) => boolean} press Whether the key was the editor's.
 * @property {(answer: any) => string} problem Why the answer cannot be finished, or nothing.
 * @property {(answer: any) => {question: string, answer: any} | null} [confirm] What to ask before finishing.
 * @property {() => string} [unsettled] What the person must settle before they do anything else, or nothing.
 * @property {() => HTMLElement} [enter] It has become the active one. Gives its controls for the foot of the screen.
 * @property {() => void} [leave]
 */
export {};
