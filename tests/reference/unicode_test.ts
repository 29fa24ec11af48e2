/** Samples of the checks that tests/conformance/unicode_test.ts makes on every code point. */

import { unicodeTests } from "../support/unicode_cases.ts";

unicodeTests((codePoint) => codePoint < 0x400 || codePoint % (codePoint < 0x20000 ? 23 : 1009) === 0);
