import { FIXTURES } from "../../support/sources.ts";
import { testRecordedCases } from "../../support/transformers.ts";

testRecordedCases("small.jsonl", FIXTURES);
