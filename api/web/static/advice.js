// The journal's messages advise the command line. On a page, the advice names the page's controls.
const OPTIONS = "under “Options” on the Import page";
const ADVICE = [
  [/Or give --game and --players/, `Or choose the game and the players ${OPTIONS}`],
  [/with --rename "(.*)"/, `as “$1” ${OPTIONS}`],
  [/use --rename "(.*)"/, `write “$1” ${OPTIONS}`],
  [/with --dates dmy \(day first\) or --dates mdy \(month first\)/, "with “Day first” or “Month first”"],
  [/Name them with “tuonela rename”/, `Rename them ${OPTIONS}`],
  [/run “tuonela review”/, "chosen “Mark as reviewed” under “More”"],
  [/, or name its encoding with --encoding \(over HTTP, with charset=\)/, ""],
  [
    /Export the session again and edit that copy, or pass --force \(\?force=true\) to go ahead\./,
    "Your draft is kept.",
  ],
  [/: tuonela amend \S+ FILE --reason TEXT/, ": choose “Amend the stored session”"],
  [/“tuonela reinstate \S+”/, "“Reinstate”, under “More” on its page,"],
  [/ \(tuonela draft\)/, ", or on the page “Edit the book”"],
  [/ \(--as-played, or \?as_played=true\)/, ""],
  [/--as-played keeps/, "Keeping it as played allows"],
];

export const forThePage = (message) => ADVICE.reduce((text, [said, instead]) => text.replace(said, instead), message);
