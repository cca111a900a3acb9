// The browser tells Go nothing of a link with the download attribute until the
// reply begins. The document hears of it at once, and so keeps the action waiting until then.

const MAX_ASKED_DOWNLOADS = 100;

/** The downloads that the action asked for and that have yet to begin. @type {NavigateEvent[]} */
let askedDownloads = [];
/** The addresses of those that are no longer waited for, and that may still begin. @type {string[]} */
let earlierDownloads = [];

navigation.addEventListener("navigate", (event) => {
  if (event.downloadRequest !== null && askedDownloads.length < MAX_ASKED_DOWNLOADS) askedDownloads.push(event);
});
// A router may turn the link into a move within the document.
navigation.addEventListener("currententrychange", () => {
  askedDownloads = askedDownloads.filter((event) => event.destination.url !== location.href);
});

/** Leaves out those that the page cancelled, which it may do after our listener has run. @returns {NavigateEvent[]} */
function dueDownloads() {
  return askedDownloads.filter((event) => !event.defaultPrevented);
}

function forgetDownloads() {
  const addresses = dueDownloads().map((event) => event.destination.url);
  earlierDownloads = earlierDownloads.concat(addresses).slice(-MAX_ASKED_DOWNLOADS);
  askedDownloads = [];
}

/**
 * Go calls this when a download of this document begins. One that nothing asked for by that address counts as the action's.
 * @param {string} address where it comes from after any redirects, cut if it is long
 */
function downloadBegan(address) {
  askedDownloads = dueDownloads();
  const asked = askedDownloads.findIndex((event) => event.destination.url === address);
  const earlier = earlierDownloads.indexOf(address);
  if (asked < 0 && earlier >= 0) earlierDownloads.splice(earlier, 1);
  else askedDownloads.splice(Math.max(asked, 0), 1);
}

/** @returns {boolean} */
function awaitsDownload() {
  return dueDownloads().length > 0;
}
