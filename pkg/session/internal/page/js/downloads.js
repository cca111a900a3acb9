// The browser tells Go nothing of a link with the download attribute until the
// reply begins. The document hears of it at once, and so keeps the action waiting until then.

const MAX_ASKED_DOWNLOADS = 100;

/** The downloads that the action asked for and that have yet to begin. @type {NavigateEvent[]} */
let askedDownloads = [];

navigation.addEventListener("navigate", (event) => {
  if (event.downloadRequest !== null && askedDownloads.length < MAX_ASKED_DOWNLOADS) askedDownloads.push(event);
});
// A router may turn the link into a move within the document.
navigation.addEventListener("currententrychange", () => {
  askedDownloads = askedDownloads.filter((event) => event.destination.url !== location.href);
});

function forgetDownloads() {
  askedDownloads = [];
}

/** Go calls this when a download of this document begins. */
function downloadBegan() {
  askedDownloads = askedDownloads.filter((event) => !event.defaultPrevented).slice(1);
}

/** @returns {boolean} */
function awaitsDownload() {
  return askedDownloads.some((event) => !event.defaultPrevented);
}
