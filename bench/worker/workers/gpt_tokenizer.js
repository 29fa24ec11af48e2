import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { smallWorker } from "./small.js";

export default smallWorker((text) => countTokens(text));
