// All that needs the protocol or the validator. They are most of the bundle, so this is loaded on first use.
export { allowAlways, offerGrant } from "./allow-always";
export { checkAction } from "./check-action";
export { chooseAgent } from "./choose-agent";
export { chooseProfile } from "./choose-profile";
export { Conversation } from "./conversation";
export { readSetup } from "./setup";
