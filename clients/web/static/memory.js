// What outlives a reload. A tab's own copy comes first, so that two tabs can hold two seats of one match.

const MATCHES_KEPT = 20;
const unstored = new Map(); // for a browser that refuses storage

export function recall(name, shared = false) {
  try {
    return JSON.parse((shared ? null : sessionStorage.getItem(name)) ?? localStorage.getItem(name)) ?? unstored.get(name);
  } catch {
    return unstored.get(name);
  }
}

export function keep(name, value) {
  try {
    for (const storage of [sessionStorage, localStorage]) storage.setItem(name, JSON.stringify(value));
  } catch {
    unstored.set(name, value);
  }
}

function forget(name) {
  unstored.delete(name);
  try {
    for (const storage of [sessionStorage, localStorage]) storage.removeItem(name);
  } catch {
    // There was no storage to remove it from.
  }
}

/** A ticket is a match's id, a token for it, and the invitations that came with it. */
export const ticketFor = (matchId) => recall(`match ${matchId}`);

export function keepTicket(ticket) {
  const ids = [ticket.matchId, ...(recall("matches", true) ?? []).filter((id) => id !== ticket.matchId)];
  ids.splice(MATCHES_KEPT).forEach((id) => forget(`match ${id}`));
  keep(`match ${ticket.matchId}`, ticket);
  keep("matches", ids);
}

export const forgetTicket = (matchId) => forget(`match ${matchId}`);
export const unfinishedTicket = () => (recall("matches", true) ?? []).map(ticketFor).find((ticket) => ticket?.seated && !ticket.over);
