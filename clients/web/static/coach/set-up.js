// Before a game at a real table is followed: what it is, who deals, and any scores so far.

import { termsOf } from "../base/catalogue.js";
import { confirm } from "../base/dialogs.js";
import { button, el, select } from "../base/dom.js";
import { t } from "../base/language.js";
import { keep, recall } from "../base/memory.js";
import { Mishap } from "../base/mishap.js";
import { Choice } from "../screens/choice.js";
import { form, keyField, textField } from "../screens/widgets.js";
import { nameOf, sideName } from "../table/phrases.js";
import { follow } from "./record.js";

/** @import { Stage } from "../base/stage.js" */

/** @param {Stage} stage */
export function openSetUp(stage) {
  const choice = new Choice(stage.draw);
  const earlier = recall("followed");
  /** @type {string[]} */
  const typedScores = [];
  let dealer = 0;
  const sides = () => (choice.hasPartners ? 2 : choice.players);

  const open = async (/** @type {Api.SeatRecord} */ record) => {
    keep("followed", (await follow(record, undefined, stage.signal)).record);
    location.assign("#coach");
  };
  const begin = async () => {
    const scores = Array.from({ length: sides() }, (_, side) => Number((typedScores[side] ?? "").replace("−", "-")));
    if (!scores.every(Number.isInteger)) throw new Mishap("bad scores");
    if (earlier?.steps && !(await confirm(t("new game"), t("replaces game"), t("new game")))) return;
    await open({ rules: choice.rules, players: choice.players, dealer: dealer % choice.players, scores });
  };

  stage.present(() => {
    const seats = Array.from({ length: choice.players }, (_, seat) => ({ seat, side: seat % sides() }));
    const seating = { seats, viewer: 0 };
    /** @type {[string, string][]} */
    const names = seats.map(({ seat }) => [String(seat), nameOf(seating, seat)]);
    const chooseDealer = (/** @type {string} */ seat) => {
      dealer = Number(seat);
    };
    const scoreField = (/** @type {number} */ side) => {
      const take = (/** @type {string} */ typed) => {
        typedScores[side] = typed;
      };
      return textField(`score-${side}`, sideName(seating, side), typedScores[side] ?? "", take, { placeholder: "0" });
    };
    const body = form(
      "panel top",
      () => stage.attempt(begin),
      el("p", {}, t("coach about")),
      earlier?.steps &&
        button(
          "go on",
          [t("go on"), ": ", termsOf(earlier.rules ?? {}, earlier.players ?? 0)],
          () => stage.attempt(() => open(earlier)),
          { class: "gold" },
        ),
      choice.variantField(true),
      el(
        "div",
        { class: "pairs" },
        choice.shapeField(),
        select("dealer", t("who deals"), names, String(dealer % choice.players), chooseDealer),
      ),
      el(
        "small",
        {},
        choice.players > 2 && `${t("seats in order")} `,
        t("scores so far", { target: choice.options.target }),
      ),
      el(
        "div",
        { class: "pairs" },
        Array.from({ length: sides() }, (_, side) => scoreField(side)),
      ),
      keyField(),
      el("button", { class: "primary large", "data-key": "begin" }, t("begin")),
    );
    return { title: t("real table"), body };
  });
}
