import { smallWorker } from "./small.js";

export default smallWorker((text) => text.length);
