// The rules in brief, as the options of this match have them.

import { chip } from "./cards.js";
import { ask, el } from "./dom.js";
import { t } from "./language.js";

function tabinet(rules) {
  const lines = [
    "rules capture",
    "rules points",
    rules.mostCards ? "rules most cards" : "rules 27 cards",
    rules.tablasCancel ? "rules tablas cancel" : "rules tablas",
    rules.leftoversToDealer ? "rules leftovers dealer" : "rules leftovers",
    rules.exactTarget && !rules.forcedLeftovers && "rules leftovers left",
    rules.refusals > 0 && "rules refuse",
    rules.exactTarget ? "rules exact" : "rules highest",
  ];
  return lines.map((line) => line && el("p", {}, t(line, { ...rules, suit: t(`suit ${rules.doubleTen}`) })));
}

function binoklis(rules) {
  const jack = rules.spadeDouble ? "JS" : "JD";
  const melds = [
    [t("rules marriage"), "KC QC", "20 / 40"],
    [t("rules run"), "AH TH KH QH JH", 150],
    [t("meld binoklis"), "QS JD", 40],
    [t("meld double-binoklis"), `QS QS ${jack} ${jack}`, rules.doublePoints],
    [t("meld grand-binoklis"), "KS QS JD", rules.grandPoints],
    [t("rules four"), "AC AD AH AS", "100, 80, 60, 40"],
    [t("rules eight"), "", "× 10"],
  ];
  const row = ([name, cards, points]) => el("tr", {}, el("td", {}, name, " ", el("span", { class: "chips" }, cards.match(/\w+/g)?.map(chip))), el("td", {}, points));
  const say = (line) => line && el("p", {}, t(line, rules));
  const beating = { MUST_BEAT_ALWAYS: "rules beat", MUST_BEAT_TRUMP_LEADS: "rules beat trumps" }[rules.mustBeat];
  return [
    ["rules tricks", "rules stock", beating, rules.declareBeforeDraw ? "rules melds first" : "rules melds"].map(say),
    el("table", { class: "sheet melds" }, melds.map(row)),
    [rules.nineExchange && "rules nine", "rules claim"].map(say),
  ];
}

export const showRules = (game, rules) => ask(t("rules"), { tabinet, binoklis }[game](rules), [["close", t("close")]]);
