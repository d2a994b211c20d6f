// The selection page. Each part watches the state, and none calls another.

import { connectCommand } from "./command.js";
import { connectCompare } from "./compare.js";
import { connectDetail } from "./detail.js";
import { connectDock } from "./dock.js";
import { connectDownload } from "./download.js";
import { connectFilters } from "./filters.js";
import { connectCandidates, connectShortList } from "./lists.js";
import { connectParallel } from "./parallel.js";
import { connectPlane } from "./plane.js";

connectShortList();
connectPlane();
connectParallel();
connectFilters();
connectDetail();
connectCompare();
connectCandidates();
connectCommand();
connectDock();
connectDownload();
