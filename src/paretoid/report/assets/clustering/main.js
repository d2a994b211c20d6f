// The clustering page. Each part watches which answer is shown.

import { connectAnswers } from "./answers.js";
import { connectFront } from "./front.js";
import { connectPicture } from "./picture.js";
import { connectRows } from "./rows.js";

connectAnswers();
connectPicture();
connectRows();
connectFront();
