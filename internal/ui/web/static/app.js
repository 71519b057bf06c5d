// Starts the scripts of a page. The server renders everything; these keep it fresh and send its forms.
import { watchComments } from "./comments.js";
import { watchComposers } from "./composer.js";
import { watchDialogs } from "./dialogs.js";
import { watchForms } from "./forms.js";
import { watchKeys } from "./keys.js";
import { keepFresh } from "./live.js";
import { followLog } from "./log.js";
import { watchViewed } from "./viewed.js";

watchComments();
watchComposers();
watchViewed();
watchDialogs();
watchForms();
watchKeys();
keepFresh();
followLog();
