// What the pages advise, by the codes in journal/advice.py. The server's wording names commands and flags.
const OPTIONS = "under “Options” on the Import page";
const MARK_UP = "“Mark up the record” under “More”";
const REVIEW = "“Mark as reviewed” under “More”";
export const KEEP_AS_PLAYED = "If the table really played it this way, tick “Keep broken rules as played”.";

const WORDING = {
  amend_instead: () => "choose “Amend the stored session”",
  as_played: () => KEEP_AS_PLAYED,
  choose_dates: () => "import it with “Day first” or “Month first”",
  correct_name: ({ name, correct }) => `if so, write “${name}=${correct}” ${OPTIONS}`,
  encoding: () => "save it as UTF-8",
  front_matter: () => "it goes in the front matter of the book's draft, or on the page “Edit the book”",
  hear_step: () => `mark it as public in ${MARK_UP}`,
  hide_step: () => `mark it as private in ${MARK_UP}`,
  match_moment: () => "Choose “Match one moment”",
  mend_line: () => "Keeping it as played allows broken rules, but a line that cannot be read must be mended.",
  name_game: () => `Or choose the game and the players ${OPTIONS}`,
  name_speaker: ({ name }) => `name them as “${name}=NAME” ${OPTIONS}`,
  name_speakers: ({ name }) => `give each one as “${name}=NAME” ${OPTIONS}`,
  name_users: () => `Rename them ${OPTIONS}, or import the world's folder, which has their names`,
  name_zone: () => `Give it ${OPTIONS}, or choose “Match one moment”`,
  preview_amendment: () => "If you have not corrected it, amend its session from this log",
  reinstate: () => "“Reinstate”, under “More” on its page, brings it back",
  reread: () => "choose “Read it again with today's reader”",
  review: () => `All of it is private until you have read it through and chosen ${REVIEW}`,
  review_added: () => `If readers may see it, choose ${REVIEW}`,
  review_notes: ({ campaign }) => `If readers may see them, show them on the Review page of ${campaign}`,
  show_step: () => `mark it as public in ${MARK_UP}`,
  sort_folder: () => `Say which folder holds them ${OPTIONS}, as in “Notes=sessions” (the top one is “.”)`,
  stale_copy: () => "Your draft is kept.",
  withdraw: () => "choose “Withdraw” under “More” on that session's page",
};

/** A problem's message, with the pages' wording of its advice in place of the server's. */
export function forThePage(message, advice) {
  const word = WORDING[advice?.code];
  return word ? message.replace(advice.text, () => word(advice.parameters)) : message;
}
