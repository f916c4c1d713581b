import { describeAgents } from "./suite";

describeAgents("required");
