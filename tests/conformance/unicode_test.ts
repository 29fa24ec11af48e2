import { unicodeTests } from "../support/unicode_cases.ts";

unicodeTests(() => true);
