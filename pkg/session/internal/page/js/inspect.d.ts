// What inspect's scripts hand to Go. findings.go mirrors the first two.

interface Finding {
  text: string;
  rules?: Citation[];
  /** The request that it is about. Go adds the address and, if it is broken, why. */
  request?: { address: string; broken?: boolean; status?: number };
}

/** Some longhands of one of the cited elements, or of its "before" or "after". */
interface Citation { element: number; properties: string[]; pseudo: string }

/** What an element does, with the longhands that make it do so. */
interface Reason {
  text: string;
  el: Element;
  properties: string[];
  pseudo?: string;
  /** It stands only if no better one is found. */
  weak?: boolean;
  /** It is in a row, where what sticks out may be a later item. */
  pushes?: boolean;
  /** The flex or grid item that is kept from shrinking by it. */
  item?: Element;
}
