<?php
// Runs before every script, so that the packaged files load this copy's wp-config.php.
define('ABSPATH', getenv('APP_DIR') . '/wordpress/');
