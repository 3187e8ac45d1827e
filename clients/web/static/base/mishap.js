/** Something that the page has to tell the player, and that is nobody's fault. Its message is the key of its words. */
export class Mishap extends Error {}
