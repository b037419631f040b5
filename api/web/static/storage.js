// What a page keeps through a reload. Storage may be full or forbidden, and the page must work without it.

/** `area` is a function, since even to name a forbidden storage throws. */
const storageIn = (area) => ({
  names() {
    try {
      return Object.keys(area());
    } catch {
      return [];
    }
  },
  /** Gives null if nothing is kept under this name. */
  read(name) {
    try {
      return JSON.parse(area().getItem(name));
    } catch {
      return null;
    }
  },
  /** Keeps a value, or forgets the name if that is null. Says whether it could. */
  write(name, value) {
    try {
      if (value === null) area().removeItem(name);
      else area().setItem(name, JSON.stringify(value));
      return true;
    } catch {
      return false;
    }
  },
});

export const tabStorage = storageIn(() => sessionStorage);
export const browserStorage = storageIn(() => localStorage);
