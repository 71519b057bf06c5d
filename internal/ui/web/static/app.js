// Starts the scripts of a page. The server renders everything; these keep it fresh and send its forms.
import { watchDialogs } from "./dialogs.js";
import { watchForms } from "./forms.js";
import { watchKeys } from "./keys.js";
import { keepFresh } from "./live.js";
import { followLog } from "./log.js";

watchDialogs();
watchForms();
watchKeys();
keepFresh();
followLog();
