import { describeAgents } from "./suite";

describeAgents("off");
